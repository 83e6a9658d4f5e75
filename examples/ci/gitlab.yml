# Add to .gitlab-ci.yml, and turn on "Pipelines must succeed".
accord:
  # Any image with Rust 1.95 or later, a C compiler, git and what your tests need.
  image: rust:1.95
  variables:
    # Replace both: where you keep accord, and a commit of it.
    ACCORD_REPOSITORY: https://example.com/OWNER/accord.git
    ACCORD_REVISION: REVISION
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The merge request's pipeline judges this push.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - if: $CI_COMMIT_BRANCH
  cache:
    key: accord-$ACCORD_REVISION
    paths: [.accord-install/]
    when: always
  before_script:
    - export PATH="$CI_PROJECT_DIR/.accord-install/bin:$PATH"
    # From /, so that this project's toolchain file does not apply.
    - command -v accord || (cd / && cargo install --locked --git "$ACCORD_REPOSITORY" --rev "$ACCORD_REVISION" --root "$CI_PROJECT_DIR/.accord-install" --bin accord cargo-accord)
  script:
    - accord gate --ci --prove --report junit=accord.xml --report html=accord.html
  artifacts:
    when: always
    paths: [accord.html]
    expose_as: accord report
    reports:
      junit: accord.xml
