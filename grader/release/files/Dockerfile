# Libraries only, so the image may be public. Precept and the assignment are mounted into it.
FROM python:$python-slim
RUN apt-get update && apt-get install --yes libseccomp2 && rm -rf /var/lib/apt/lists/*
COPY requirements.txt constraints.txt /tmp/
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt
