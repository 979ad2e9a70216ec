# Scrapes one farm. Put its ca.pem and a token beside this file, and its address below:
#
#   proofmill token create prometheus --role read > proofmill.token
global:
  scrape_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: proofmill
    scheme: https
    tls_config:
      ca_file: ca.pem
    authorization:
      credentials_file: proofmill.token
    static_configs:
      - targets: ["127.0.0.1:7421"]
