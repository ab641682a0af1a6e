version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
    - COMMENT_SERVICE
    - COMMENT_RPC
breaking:
  use:
    - FILE
  # The internal services may change in any release.
  ignore:
    - protos/nextq/v1/ask_back.proto
    - protos/nextq/v1/passage_search.proto
    - protos/nextq/v1/question_generator.proto
    - protos/nextq/v1/reader.proto
    - protos/nextq/v1/reader_failure_classifier.proto
    - protos/nextq/v1/retriever.proto
    - protos/nextq/v1/similarity_scorer.proto
