channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5
  - scipy=1.18
  - pytorch-cpu=2.10
  - onnxruntime=1.24
  - onnx=1.21
  - mypy=1.20
