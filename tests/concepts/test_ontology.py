import pytest

from locative.concepts.ontology import Concept, Edge, Ontology
from locative.errors import InputError

ABCD = [Concept(name) for name in "abcd"]


def test_strong_edges_chain_and_weak_ones_do_not():
    edges = [Edge("a", "is-a", "b"), Edge("b", "is-a", "c"), Edge("d", "part-of", "a")]
    ontology = Ontology(ABCD, edges)
    assert ontology.links().sum(axis=1).tolist() == [2, 1, 0, 0]
    assert ontology.links(weak=True)[3].tolist() == [True, False, False, False]


def test_only_weak_edges_may_form_a_cycle():
    pairs = ["ab", "bc", "ca"]
    assert Ontology(ABCD, [Edge(x, "mentions", y) for x, y in pairs]).links(weak=True).sum() == 3
    with pytest.raises(InputError, match="of a, b, c form a cycle"):
        Ontology(ABCD, [Edge(x, "is-a", y) for x, y in pairs])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"locative_ontology": 2}, "newer format"),
        ({"locative_ontology": None}, "not an ontology"),
        ({"edge": []}, '"edge" is neither'),
        ({"concepts": []}, "from 1 to 1,000"),
        ({"concepts": ["dog"]}, 'Entry 1 of "concepts"'),
        ({"concepts": [{"name": "Hot dog"}, {"name": "hot_dog"}]}, "listed twice"),
        ({"concepts": [{"name": "a|b"}]}, "vertical bar"),
        ({"concepts": [{"name": 7}]}, "must be text"),
        ({"concepts": [{"name": "dog", "kinds": "poodle"}]}, "must be a list"),
        ({"edges": [{"child": "dog", "type": "isa", "parent": "cat"}]}, "one of these types"),
        ({"edges": [{"child": "dog", "type": "is-a", "parent": "pet"}]}, "'pet', which is not"),
        ({"edges": [{"child": "dog", "type": "is-a", "parent": "dog"}]}, "to itself"),
    ],
)
def test_a_slip_in_editing_is_named(ontology, change, message):
    with pytest.raises(InputError, match=message):
        Ontology.from_dict(ontology.to_dict() | change)
