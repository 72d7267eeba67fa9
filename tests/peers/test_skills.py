"""A skill with parameters, beside the validator of agentskills.io."""

from pathlib import Path

from skills_ref import read_properties, validate

EXAMPLE = Path(__file__).parents[2] / "examples" / "cut-release"


def test_the_example_is_valid_and_reads_alike(memwell):
    assert validate(EXAMPLE) == []
    expected, page = read_properties(EXAMPLE), memwell.run("skill", "add", str(EXAMPLE))
    assert (page["name"], page["description"]) == (expected.name, expected.description)
    assert memwell.run("skill", "get", page["name"])["missing"] == ["version"]
