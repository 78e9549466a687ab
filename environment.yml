# From the project's folder: conda env create -f environment.yml
name: locative
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev,lab]
