format: jb-book
root: book/preface
parts:
  - caption: Findings
    chapters:
      - file: book/verdicts
      - file: book/paper-index
      - file: book/explorer
  - caption: "Part I: the replication"
    chapters:
      - file: notebooks/01_data
      - file: notebooks/02_features
      - file: notebooks/03_model
      - file: notebooks/04_optimisation
      - file: notebooks/05_results
      - file: notebooks/06_similarity
      - file: notebooks/07_engine
      - file: notebooks/08_protocol
  - caption: "Part I: beyond the paper"
    chapters:
      - file: notebooks/09_claims
      - file: notebooks/10_reading
      - file: notebooks/11_audit
      - file: notebooks/12_better_models
      - file: notebooks/13_what_it_learnt
      - file: notebooks/14_predicate_detection
      - file: notebooks/17_truth
  - caption: "Part II: KDEVIR"
    chapters:
      - file: notebooks/20_ontology
      - file: notebooks/21_training_images
      - file: notebooks/22_kernels
      - file: notebooks/23_runs
      - file: notebooks/24_ontology_claims
      - file: notebooks/25_encoder
  - caption: On your own data
    chapters:
      - file: notebooks/16_tutorial
      - file: book/describe
      - file: notebooks/19_describe
      - file: notebooks/18_your_own_study
      - file: notebooks/15_model_card
      - file: book/command-line
      - file: book/formats
      - file: book/training
      - file: book/concepts-howto
      - file: book/building
      - file: book/api
  - caption: Appendices
    chapters:
      - file: notebooks/30_simulated
      - file: book/departures
      - file: book/references
