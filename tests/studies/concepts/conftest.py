from tests.concepts.conftest import corpus, in_one_process, ontology  # noqa: F401
