name: check

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: debian:12
      # Docker's default filter denies mbind(), which some tests observe.
      options: --cap-add SYS_NICE
    steps:
      - uses: actions/checkout@v4
      - run: ./quickstart check
