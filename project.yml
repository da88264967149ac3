title: "spacy-rknn"
description: >
  From annotated files to an installable pipeline. `all` runs offline on a small model-labelled
  sample. The other workflows reproduce the published scores on public corpora, which they download,
  or copy from the folder that the environment variable RKNN_CORPORA names.

vars:
  # The GPU to train and evaluate on, or -1 for the CPU: spacy project run all . --vars.gpu_id 0
  gpu_id: -1
  # What `all` converts, trains and packages.
  annotations: "assets/sample/annotated.jsonl"
  format: "jsonl"
  config: "configs/both_finetune.cfg"
  name: "rknn_sample"
  version: "0.1.0"
  # Enough for the sample. The configs' own value is 500.
  min_steps: 120
  corpora: "downloads"
  ner_model: "en_core_web_sm"
  # The `corpora` folder of NLTK's data, which the bundled models' corpora draw on.
  nltk: "downloads/nltk_data/corpora"
  # The papers' experiments: one-thread processes at once, and every row's steps and documents a
  # step. A row whose JSON file exists is skipped, so empty its folder after changing the budget.
  jobs: 1
  rknn_steps: 800
  rknn_batch: 3
  events_steps: 600
  events_batch: 2
  # What so short a run needs. With "", the rows keep the papers' dropout and rate, and use no
  # pretrained vectors.
  paper_options: "--dropout 0.1 --rate 0.003 --vectors en_core_web_md"
  # What `cross-validate` trains, and on which corpus.
  folds: 10
  folds_config: "configs/events_paper.cfg"
  folds_corpus: "corpus/sample"

directories: ["corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/sample/annotated.jsonl"
    description: "Thirty model-written, model-labelled texts with relations and events"

workflows:
  all: [convert, check, train, evaluate, package]
  fetch: [fetch-docred, fetch-biored, fetch-events]
  biored: [fetch-biored, biored-convert, biored-train, biored-evaluate]
  distant: [fetch-docred, redocred-convert, distant-label, distant-train, distant-evaluate]
  weights:
    - fetch-docred
    - fetch-events
    - relations-corpus
    - relations-train
    - events-corpus
    - events-train
    - bundle
  scores: [fetch-docred, fetch-events, relations-score, events-corpus, events-score]
  paper-rknn: [fetch-docred, paper-rknn-corpus, paper-rknn-rows]
  paper-events: [fetch-docred, fetch-events, events-corpus, paper-events-rows]
  cross-validate: [convert, folds]
  reproduce:
    - fetch-docred
    - fetch-events
    - relations-score
    - events-corpus
    - events-score
    - fetch-biored
    - biored-convert
    - biored-train
    - biored-evaluate
    - redocred-convert
    - distant-label
    - distant-train
    - distant-evaluate

commands:
  - name: convert
    help: "Convert the annotations, and split off a dev set"
    script:
      - >-
        python -m spacy_rknn convert ${vars.annotations} corpus/sample/train.spacy
        --from ${vars.format} --dev corpus/sample/dev.spacy
    deps: ["${vars.annotations}"]
    outputs: ["corpus/sample/train.spacy", "corpus/sample/dev.spacy"]

  - name: check
    help: "Count the labels, and look for gold that cannot be learned"
    script:
      - >-
        python -m spacy_rknn check corpus/sample/train.spacy corpus/sample/dev.spacy
        --output metrics/check.json
    deps: ["corpus/sample/train.spacy", "corpus/sample/dev.spacy"]
    outputs: ["metrics/check.json"]

  - name: train
    help: "Train both components"
    script:
      - >-
        python -m spacy train ${vars.config} --output training/sample --gpu-id ${vars.gpu_id}
        --paths.train corpus/sample/train.spacy --paths.dev corpus/sample/dev.spacy
        --initialize.before_init.min_steps ${vars.min_steps}
    deps: ["${vars.config}", "corpus/sample/train.spacy", "corpus/sample/dev.spacy"]
    outputs: ["training/sample/model-best"]

  - name: evaluate
    help: "Score the pipeline on the dev set, from raw text"
    script:
      - >-
        python -m spacy_rknn evaluate training/sample/model-best corpus/sample/dev.spacy
        --output metrics/sample.json --gpu-id ${vars.gpu_id}
      - >-
        python -c "print('The sample is tiny and model-labelled. Scores on it only show the workflow.')"
    deps: ["training/sample/model-best", "corpus/sample/dev.spacy"]
    outputs: ["metrics/sample.json"]

  - name: package
    help: "Build wheels of the pipeline and of spacy-rknn, which it needs"
    # `spacy package --build wheel` would download its build tools.
    script:
      - >-
        python -m spacy package training/sample/model-best packages
        --name ${vars.name} --version ${vars.version} --build none --force
      - >-
        python -m pip wheel . ./packages/en_${vars.name}-${vars.version} --wheel-dir packages
        --no-deps --no-build-isolation --no-index --no-cache-dir --quiet
    deps: ["training/sample/model-best"]
    outputs: ["packages/en_${vars.name}-${vars.version}-py3-none-any.whl"]

  - name: fetch-docred
    help: "Get DocRED and Re-DocRED"
    script: ["python scripts/fetch_corpora.py ${vars.corpora} docred redocred"]
    outputs: ["${vars.corpora}/docred", "${vars.corpora}/redocred"]

  - name: fetch-biored
    help: "Get BioRED"
    script: ["python scripts/fetch_corpora.py ${vars.corpora} biored"]
    outputs: ["${vars.corpora}/biored"]

  - name: fetch-events
    help: "Get GUM and ECB+"
    script: ["python scripts/fetch_corpora.py ${vars.corpora} gum ecbplus"]
    outputs: ["${vars.corpora}/gum", "${vars.corpora}/ecbplus"]

  - name: relations-corpus
    help: "Build the relation model's training and dev corpora (needs NLTK's data)"
    script: ["python -m scripts.relations.build_corpus ${vars.corpora} ${vars.nltk} corpus/relations"]
    deps:
      - "${vars.corpora}/docred"
      - "${vars.corpora}/redocred"
      - "${vars.corpora}/gum"
      - "${vars.corpora}/ecbplus"
      - "assets/docred_additions.tsv"
      - "assets/news_relations.tsv"
      - "assets/written_relations.txt"
    outputs: ["corpus/relations"]

  - name: relations-train
    help: "Train the relation model"
    script:
      - >-
        python -m spacy train scripts/relations/bundled.cfg --output training/relations
        --paths.train corpus/relations/train.spacy --paths.dev corpus/relations/dev.spacy
        --paths.labels corpus/relations/labels.json --gpu-id ${vars.gpu_id}
    deps: ["scripts/relations/bundled.cfg", "corpus/relations"]
    outputs: ["training/relations/model-last"]

  - name: events-corpus
    help: "Build the event model's training, dev and test corpora (needs NLTK's data)"
    script: ["python -m scripts.events.build_corpus ${vars.corpora} ${vars.nltk} corpus/events"]
    deps:
      - "${vars.corpora}/docred"
      - "${vars.corpora}/gum"
      - "${vars.corpora}/ecbplus"
      - "assets/cued_event_pronouns.tsv"
      - "assets/masc_event_pronouns.tsv"
      - "assets/passage_event_pronouns.tsv"
      - "assets/written_event_chains.txt"
      - "assets/written_event_pronouns.txt"
    outputs: ["corpus/events"]

  - name: events-train
    help: "Train the event model"
    script:
      - >-
        python -m spacy train scripts/events/bundled.cfg --output training/events
        --code scripts/events/mix.py --gpu-id ${vars.gpu_id}
    deps: ["scripts/events/bundled.cfg", "corpus/events"]
    outputs: ["training/events/model-last"]

  - name: bundle
    help: "Narrow those two models' encoders, and make them the package's weights"
    script:
      - >-
        python -m scripts.narrow_encoder training/relations/model-last
        corpus/relations/train.spacy training/relations/narrow
      - >-
        python -m scripts.narrow_encoder training/events/model-last
        corpus/events/passages.spacy training/events/narrow
      - "python -m scripts.bundle_weights training/relations/narrow"
      - "python -m scripts.bundle_weights training/events/narrow"
    deps: ["training/relations/model-last", "training/events/model-last"]
    outputs: ["spacy_rknn/weights"]

  - name: relations-score
    help: "Score the bundled relation model on Re-DocRED test and its altered copies"
    script: ["python -m scripts.relations.report ${vars.corpora} metrics/relations.json"]
    deps: ["${vars.corpora}/docred", "${vars.corpora}/redocred", "spacy_rknn/weights"]
    outputs: ["metrics/relations.json"]

  - name: events-score
    help: "Score the bundled event model on GUM and ECB+"
    script:
      - >-
        python -m scripts.events.report corpus/events/report/gum.spacy
        corpus/events/report/ecb.spacy --output metrics/events.json
    deps: ["corpus/events", "spacy_rknn/weights"]
    outputs: ["metrics/events.json"]

  - name: biored-convert
    help: "Convert BioRED"
    script:
      - "python -m spacy_rknn convert ${vars.corpora}/biored/Train.PubTator corpus/biored/train.spacy --from pubtator"
      - "python -m spacy_rknn convert ${vars.corpora}/biored/Dev.PubTator corpus/biored/dev.spacy --from pubtator"
      - "python -m spacy_rknn convert ${vars.corpora}/biored/Test.PubTator corpus/biored/test.spacy --from pubtator"
    deps: ["${vars.corpora}/biored"]
    outputs: ["corpus/biored"]

  - name: biored-train
    help: "Fine-tune the bundled relation model on BioRED, with the default config"
    script:
      - >-
        python -m spacy train configs/relations_finetune.cfg --output training/biored
        --paths.train corpus/biored/train.spacy --paths.dev corpus/biored/dev.spacy
        --gpu-id ${vars.gpu_id}
    deps: ["configs/relations_finetune.cfg", "corpus/biored", "spacy_rknn/weights"]
    outputs: ["training/biored/model-best"]

  - name: biored-evaluate
    help: "Score it on BioRED test, given the entities"
    script:
      - >-
        python -m spacy_rknn evaluate training/biored/model-best corpus/biored/test.spacy
        --entities gold --output metrics/biored.json --gpu-id ${vars.gpu_id}
    deps: ["training/biored/model-best", "corpus/biored"]
    outputs: ["metrics/biored.json"]

  - name: redocred-convert
    help: "Convert Re-DocRED test"
    script:
      - >-
        python -m spacy_rknn convert ${vars.corpora}/redocred/test_revised.json
        corpus/redocred/test.spacy --from docred
    deps: ["${vars.corpora}/redocred"]
    outputs: ["corpus/redocred/test.spacy"]

  - name: distant-label
    help: "Label DocRED's training texts from one table of their facts (needs en_core_web_sm)"
    script:
      - "python -m scripts.distant.build_table ${vars.corpora} corpus/distant"
      - >-
        python -m spacy_rknn label corpus/distant/texts.jsonl corpus/distant/train.spacy
        --facts corpus/distant/facts.csv --model ${vars.ner_model}
      - >-
        python -m scripts.distant.score_labels ${vars.corpora} corpus/distant/train.spacy
        metrics/distant_labels.json
    deps: ["${vars.corpora}/docred", "${vars.corpora}/redocred"]
    outputs: ["corpus/distant/train.spacy", "corpus/distant/dev.spacy", "metrics/distant_labels.json"]

  - name: distant-train
    help: "Train on those labels, from the plain encoder"
    script:
      - >-
        python -m spacy train configs/relations_transformer.cfg --output training/distant
        --paths.train corpus/distant/train.spacy --paths.dev corpus/distant/dev.spacy
        --gpu-id ${vars.gpu_id}
    deps:
      - "configs/relations_transformer.cfg"
      - "corpus/distant/train.spacy"
      - "corpus/distant/dev.spacy"
    outputs: ["training/distant/model-best"]

  - name: distant-evaluate
    help: "Score it on Re-DocRED test, given the entities"
    script:
      - >-
        python -m spacy_rknn evaluate training/distant/model-best corpus/redocred/test.spacy
        --entities gold --output metrics/distant.json --gpu-id ${vars.gpu_id}
    deps: ["training/distant/model-best", "corpus/redocred/test.spacy"]
    outputs: ["metrics/distant.json"]

  - name: paper-rknn-corpus
    help: "Build the corpora of the RK-NN paper's experiments"
    script: ["python -m scripts.papers.rknn_corpus ${vars.corpora} corpus/paper-rknn"]
    deps: ["${vars.corpora}/docred", "${vars.corpora}/redocred"]
    outputs: ["corpus/paper-rknn"]

  - name: paper-rknn-rows
    help: "Train and score the RK-NN paper's models, and write the tables and the plot"
    script:
      - >-
        python -m scripts.papers.rknn corpus/paper-rknn metrics/paper-rknn
        --steps ${vars.rknn_steps} --batch ${vars.rknn_batch} --jobs ${vars.jobs} ${vars.paper_options}
      - "python -m scripts.papers.tables rknn metrics/paper-rknn"
    deps: ["configs/relations_paper.cfg", "scripts/relations/bundled.cfg", "corpus/paper-rknn"]
    outputs: ["metrics/paper-rknn"]

  - name: paper-events-rows
    help: "Train and score the event pronoun paper's models, and write the tables and the plots"
    script:
      - >-
        python -m scripts.papers.events corpus/events metrics/paper-events
        --steps ${vars.events_steps} --batch ${vars.events_batch} --jobs ${vars.jobs}
        ${vars.paper_options}
      - "python -m scripts.papers.tables events metrics/paper-events"
    deps: ["configs/events_paper.cfg", "corpus/events"]
    outputs: ["metrics/paper-events"]

  - name: folds
    help: "Cross-validate a config by document: --vars.folds_config X --vars.folds_corpus Y"
    script:
      - >-
        python -m scripts.papers.cross_validate ${vars.folds_config} ${vars.folds_corpus}
        metrics/folds --folds ${vars.folds} --jobs ${vars.jobs}
    # The script itself skips the folds that are done.
    no_skip: true
    outputs: ["metrics/folds"]
