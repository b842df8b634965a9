from benchside.prompts.scenes import SplitReply


def test_a_model_sees_the_names_that_schemas_are_sent_as():
    schema = SplitReply.model_json_schema()
    assert schema["title"] == "Split"
    assert {name: part["title"] for name, part in schema["$defs"].items()} == {"Change": "Change"}
    assert "description" not in schema
