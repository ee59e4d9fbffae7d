# The image for PrairieLearn. It holds libraries only, so it may be public.
FROM python:3.12-slim
RUN apt-get update && apt-get install --yes libseccomp2 && rm -rf /var/lib/apt/lists/*
COPY requirements.txt constraints.txt /tmp/
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt
