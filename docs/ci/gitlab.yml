# Add to .gitlab-ci.yml, and set the variable CLONEFATE_GIT to the URL that you install clonefate from.
clonefate:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0 # the merge base must be there
  script:
    - cargo install --locked --git "$CLONEFATE_GIT" clonefate
    - clonefate check HEAD --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format gitlab -o clonefate.json
  artifacts:
    when: always
    reports:
      codequality: clonefate.json
