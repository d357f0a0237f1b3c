# Save as .gitlab-ci.yml.
stages: [test, repair]

.python:
  image: golang:1.26
  before_script:
    - apt-get update -qq && apt-get install -y -qq python3-pytest

test:
  extends: .python
  stage: test
  script:
    - pytest

darn:
  extends: .python
  stage: repair
  when: on_failure
  script:
    - go install github.com/darn/darn/cmd/darn@latest
    - darn fix --check --timeout 2m --export diff=darn.patch --export junit=darn.xml --html darn.html
  artifacts:
    when: always
    expose_as: darn
    paths: [darn.html, darn.patch]
    reports:
      junit: darn.xml
