"""The JSON Schema of a scenario file, for completion and hints in editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from baserate.scenario.syntax import ScenarioKeys


class _EditorSchema(GenerateJsonSchema):
    """Leaves out what only reflects the models: titles, and None as every key's default."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        section = super().model_schema(schema)
        del section["title"]
        if schema["cls"].required:
            section["required"] = list(schema["cls"].required)
        return section


def json_schema() -> dict[str, Any]:
    return {
        "$schema": _EditorSchema.schema_dialect,
        "title": "Baserate scenario",
        **ScenarioKeys.model_json_schema(schema_generator=_EditorSchema),
    }
