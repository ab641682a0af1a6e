global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

# A name resolves to every replica of its service. A stopped service has no name, and so no `up` series.
scrape_configs:
  - job_name: nextq
    dns_sd_configs:
      - {type: A, port: 7480, names: [orchestrator]}
      - {type: A, port: 7481, names: [retriever]}
      - {type: A, port: 7482, names: [similarity-scorer]}
      - {type: A, port: 7483, names: [reader]}
      - {type: A, port: 7484, names: [reader-failure-classifier]}
      - {type: A, port: 7485, names: [question-generator]}
      - {type: A, port: 7486, names: [web]}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
