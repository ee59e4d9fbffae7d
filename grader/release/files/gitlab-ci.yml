public-checks:
  image: python:3.12-slim
  script:
    - python -m pip install --quiet --requirement requirements.txt
    - python -m grader check --format junit
  artifacts:
    when: always
    reports:
      junit: junit.xml
