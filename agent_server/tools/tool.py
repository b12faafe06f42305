"""What a tool is. A call is prepared, which changes nothing, then approved if need be, then run."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from agent_server.conversation import Effects, ToolResult
from agent_server.tools.permissions import Approval, Permissions

__all__ = ["Action", "Approval", "BaseTool", "OnOutput", "SimpleTool", "Tool", "ToolError", "ToolInput"]

OnOutput = Callable[[str], None]

_MAX_PROBLEMS = 5


class ToolError(Exception):
    """A call that cannot be carried out. The message goes to the model, so it says what to do instead."""


class ToolInput(BaseModel):
    # To ignore an unknown argument, such as a `cwd`, would be to do something that the model did not mean.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


@dataclass(frozen=True)
class Action:
    """A call that is ready to run, once the user has agreed to `approval`, if there is one.

    A call that must ask again, or has started a subagent, returns the rest of its work as another action.
    """

    run: Callable[[OnOutput], Awaitable["ToolResult | Action"]]
    approval: Approval | None = None
    subagent: str | None = None


class BaseTool(ABC):
    name: str
    description: str
    effects: ClassVar[Effects]

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """A JSON Schema."""

    @abstractmethod
    async def prepare_call(self, arguments: dict[str, Any], permissions: Permissions) -> Action: ...


@cache
def schema_of(input_type: type[ToolInput]) -> dict[str, Any]:
    """Shared by all turns: do not change it."""
    schema = input_type.model_json_schema()
    return _plain(schema, schema.pop("$defs", {}))


InputT = TypeVar("InputT", bound=ToolInput)


class Tool(BaseTool, Generic[InputT]):
    """A tool that decides call by call what to ask the user. Most can be a `SimpleTool`."""

    input_type: type[InputT]

    @abstractmethod
    async def prepare(self, input: InputT, permissions: Permissions) -> Action: ...

    def parameters(self) -> dict[str, Any]:
        return schema_of(self.input_type)

    async def prepare_call(self, arguments: dict[str, Any], permissions: Permissions) -> Action:
        # Models often send null for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            input = self.input_type.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(
                f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}"
                for problem in error.errors()[:_MAX_PROBLEMS]
            )
            names = ", ".join(self.input_type.model_fields)
            raise ToolError(f"Bad input for {self.name} ({problems}). Its arguments are: {names}.") from error
        return await self.prepare(input, permissions)


class SimpleTool(Tool[InputT]):
    """A tool that is approved as its `effects` declare, and that "always" covers by name.

    class SearchInput(ToolInput):
        query: str

    class WebSearch(SimpleTool[SearchInput]):
        name = "web_search"
        description = "Search the web."
        input_type = SearchInput
        effects = Effects(read_only=True, parallel_safe=True, needs_approval=True, reach="network")

        async def run(self, input: SearchInput, on_output: OnOutput) -> ToolResult:
            return ToolResult(text=await search(input.query))
    """

    @abstractmethod
    async def run(self, input: InputT, on_output: OnOutput) -> ToolResult: ...

    async def prepare(self, input: InputT, permissions: Permissions) -> Action:
        return Action(partial(self.run, input), permissions.to_use(self.name, self.effects))


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Every request carries it, so it leaves out the titles and references that pydantic makes up."""
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    plain = {key: value for key, value in schema.items() if key != "title"}
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions)
    if "properties" in plain:
        plain["properties"] = {name: _plain(each, definitions) for name, each in plain["properties"].items()}
    return plain
