"""How a turn starts. `start_turn` lists the steps in order.

All that can refuse a turn is checked before its prompt is stored, and the prompt is on disk before it is
shown or sent. The caller holds the conversation's lock, and hands the running turn to `finish_turn`.
"""

import asyncio
import uuid
from functools import partial
from pathlib import Path

from agent_server.conversation import Conversation, Queued, Repairs, TurnKind, TurnRecord, now_ms
from agent_server.llm.model import Model
from agent_server.sessions.live import LiveConversation
from agent_server.sessions.mcp.toolset import McpToolset, start_servers
from agent_server.sessions.services import Services
from agent_server.sessions.settings import bind_model, bind_with_nearest_effort
from agent_server.sessions.stored import LoadedHistory, StoredConversation
from agent_server.sessions.subagents import (
    Assignment,
    ParentTurn,
    RunSubagent,
    SubagentSession,
    SubagentStarter,
)
from agent_server.sessions.titles import first_words
from agent_server.sessions.trust import read_declarations
from agent_server.sessions.turn_input import PreparedTurn, TurnInput
from agent_server.tools.tool_context import ToolContext
from agent_server.tools.toolbox import Toolbox, offered_tools
from agent_server.turn.hooks import TurnHooks
from agent_server.turn.loop import Turn
from agent_server.turn.output_schema import schema_problem
from agent_server.turn.state import TurnState
from agent_server.turn.supervisor import TurnSupervisor
from agent_server.turn.transcript import Transcript
from agent_server.turn.user_command import run_user_command
from agent_server.turn.web_search import search_web
from agent_server.workspace.guards import Workspace
from agent_server.workspace.instructions import Instructions, find_instructions
from agent_server.workspace.skills import Skills, find_skills
from protocol.errors import Code, RpcError
from protocol.wording import say


async def start_turn(
    services: Services,
    live: LiveConversation,
    stored: StoredConversation,
    kind: TurnKind,
    turn_input: TurnInput | None,
    run_subagent: RunSubagent,
    queued: Queued | None = None,
) -> Turn:
    """Start a user's turn. `queued` is the entry of the queue that the input comes from, if any."""
    record = _new_record(kind, turn_input, live.conversation.last_turn)
    prepared = await prepare_turn(services, live.conversation, turn_input or TurnInput())
    is_held = kind == "prompt" and any(hook.event == "UserPromptSubmit" for hook in prepared.hooks)
    history = await _store_start(live, stored, record, prepared.input, queued, is_held=is_held)
    _show_start(live, history.transcript, record, prepared.input, queued)
    return _launch(services, live, history, record, prepared, run_subagent)


async def start_subagent_turn(
    services: Services, live: LiveConversation, stored: StoredConversation, assignment: Assignment
) -> Turn:
    """Start a subagent's turn. The steps are the same, except that its parent has prepared it."""
    prepared = assignment.prepared
    record = _new_record("prompt", prepared.input, None)
    history = await _store_start(live, stored, record, prepared.input, None)
    _show_start(live, history.transcript, record, prepared.input, None)
    return _launch(services, live, history, record, prepared, assignment)


def _new_record(kind: TurnKind, turn_input: TurnInput | None, last: TurnRecord | None) -> TurnRecord:
    """Make the turn's record, with what carries over from the last turn. Raises RpcError."""
    if kind == "resume" and not (last and last.can_resume):
        raise RpcError(
            Code.INVALID_PARAMS,
            say("Only a failed or interrupted turn, or one stopped before its answer, can be resumed."),
        )
    if kind == "compact" and not last:
        raise RpcError(Code.INVALID_PARAMS, say("There is nothing to compact yet."))
    resumed = last if kind in ("resume", "compact") and last and last.can_resume else None
    asked = turn_input or resumed
    return TurnRecord(
        id=uuid.uuid4().hex,
        kind=kind,
        started_at=now_ms(),
        follows_unfinished=resumed is not None,
        output_schema=asked.output_schema if asked else None,
        changed_files=resumed.changed_files if resumed else (),
        context_used=last.context_used if last else 0,
        context_window=last.context_window if last else None,
        plan=last.plan if last else (),
    )


async def prepare_turn(services: Services, conversation: Conversation, turn_input: TurnInput) -> PreparedTurn:
    """Read the workspace and the config, and check the input against the model. Nothing is changed.

    Raises RpcError, ConfigError and ModelFailure.
    """
    instructions, skills = await asyncio.to_thread(_read_workspace, services, Path(conversation.cwd))
    config, schema = services.config(), turn_input.output_schema
    model = bind_model(services, config, conversation.model, conversation.effort)
    if schema is not None and (problem := schema_problem(schema)):
        raise RpcError(Code.INVALID_PARAMS, problem)
    # What such a model can read is not known yet, so the turn checks that once it has asked.
    is_unknown = services.models.must_learn_window(config, model.origin.ref)
    model.check(() if is_unknown else turn_input.media, schema)
    declared = await read_declarations(services, Path(conversation.cwd))
    hooks, warnings = declared.runnable_hooks(config), declared.hook_warnings()
    warnings += [(each, "") for each in services.config_warnings(config)]
    return PreparedTurn(config, model, instructions, skills, turn_input, hooks, warnings)


def _read_workspace(services: Services, workspace: Path) -> tuple[Instructions, Skills]:
    if not workspace.is_dir():
        raise RpcError(
            Code.WORKSPACE_GONE,
            say("This conversation's folder, {root}, is no longer there.", root=workspace),
        )
    places = (workspace, services.paths, services.environ)
    return find_instructions(*places), find_skills(*places)


async def _store_start(
    live: LiveConversation,
    stored: StoredConversation,
    record: TurnRecord,
    turn_input: TurnInput,
    queued: Queued | None,
    *,
    is_held: bool = False,
) -> LoadedHistory:
    """Write the turn and its prompt in one durable transaction, and show nothing yet.

    A prompt that `is_held` stays out of the model's context until hooks let it pass.
    """
    history = await stored.load_history()
    transcript = history.transcript
    transcript.screen = None
    try:
        transcript.put_turn(record)
        if turn_input.mode:
            transcript.put_mode(turn_input.mode)
        if queued:
            transcript.remove_queued(queued.id)
        if turn_input.parts:
            state = "discarded" if is_held else "done"
            transcript.index_for_search(transcript.add(record.id, "user", *turn_input.parts, state=state))
            if not live.conversation.title:
                transcript.put_title(first_words(turn_input.parts))
        await transcript.flush(durable=True)
    except BaseException:
        stored.forget_history()  # Memory now holds a prompt that the disk has refused.
        raise
    return history


def _show_start(
    live: LiveConversation,
    transcript: Transcript,
    record: TurnRecord,
    turn_input: TurnInput,
    queued: Queued | None,
) -> None:
    transcript.screen = live.feed
    if queued:
        live.queue.forget(queued)
    if turn_input.parts:
        live.feed.show_part(transcript.messages[-1], 0)
        live.change(title=live.conversation.title or first_words(turn_input.parts))
    live.change(mode=turn_input.mode or live.conversation.mode)
    live.show_turn(record)
    live.show_control(
        status="running", turn_id=record.id, can_resume=False, can_redo=False, awaits_answer=False
    )


def _launch(
    services: Services,
    live: LiveConversation,
    history: LoadedHistory,
    record: TurnRecord,
    prepared: PreparedTurn,
    role: RunSubagent | Assignment,
) -> Turn:
    """Give the turn its state and its tools, and set its loop going.

    `role` is the way to run subagents for a user's turn, and the assignment for a subagent's turn.
    """
    conversation, config = live.conversation, prepared.config
    parent = role.parent.state if isinstance(role, Assignment) else None
    owner = conversation.parent_id or conversation.id  # A subagent saves long output in its parent's folder.
    bind = (
        parent.bind
        if parent
        else lambda name: bind_with_nearest_effort(services, config, name, conversation.effort)
    )

    async def with_known_window(model: Model) -> Model:
        if services.models.must_learn_window(config, model.origin.ref):
            await services.models.learn_window(config, model.origin.ref)
        elif model.context_window(Repairs()):
            return model
        return bind(model.origin.ref)  # Another turn may also have asked since this model was bound.

    state = TurnState(
        session=SubagentSession(live, role) if isinstance(role, Assignment) else live,
        transcript=history.transcript,
        context=history.context,
        config=config,
        record=record,
        model=prepared.model,
        bind=bind,
        with_known_window=with_known_window,
        workspace=Workspace(Path(conversation.cwd), services.paths, owner, prepared.skills.folders),
        unattended=services.host_capabilities.unattended,
        instructions=prepared.instructions,
        skills=prepared.skills,
        outputs=services.paths.outputs_of(conversation.parent_id or conversation.id),
        changes=parent.changes if parent else services.change_tracker(conversation, record),
        one_question=parent.one_question if parent else asyncio.Lock(),
        jobs=parent.jobs if parent else live.jobs,
        max_steps=prepared.input.max_steps,
        attached=prepared.input.media,
    )
    state.jobs.last_id = max(state.jobs.last_id, history.transcript.prompt_state.last_job)
    supervisor = TurnSupervisor(state)
    parent_hooks = role.parent.hooks if isinstance(role, Assignment) else None
    memory = parent_hooks.runner.memory if parent_hooks else live.hook_memory
    hooks = TurnHooks(state, prepared.hooks, services.children, memory, parent_hooks)
    as_parent = ParentTurn(state, supervisor, prepared, hooks)
    context = ToolContext(
        workspace=state.workspace,
        seen_files=history.context.seen_files,
        children=services.children,
        jobs=state.jobs,
        sandboxes=services.sandboxes_of(conversation, config),
        secret_variables=config.secret_variables,
        router=services.router(config),
        variables=memory.variables,
        is_subagent=isinstance(role, Assignment),
        fill_form=state.fill_form if services.host_capabilities.shows_forms else None,
        knows_patches=prepared.model.knows_patches,
        search_web=partial(search_web, state, supervisor) if prepared.model.has_web_search else None,
        prepare_subagent=None
        if isinstance(role, Assignment)
        else SubagentStarter(services, as_parent, role).prepare,
    )
    toolbox = Toolbox(offered_tools(context))
    if isinstance(role, Assignment):
        role.parent.supervisor.subagents.append(supervisor)

    async def complete_toolbox() -> None:
        """Update the MCP tools. The loop calls this, so that Stop can end the wait for a slow server."""
        for problem in () if parent else prepared.instructions.problems:
            state.warn_once(problem)
        for warning, version in () if parent else prepared.warnings:
            state.warn_once(warning, version)
        if not as_parent.mcp and isinstance(role, Assignment):
            as_parent.mcp = role.parent.mcp and McpToolset(services, state, context, role.parent.mcp.servers)
        elif not as_parent.mcp and state.model.has_tools:
            for problem in prepared.skills.problems:
                state.warn_once(problem)
            as_parent.mcp = McpToolset(services, state, context, await start_servers(services, state))
        if as_parent.mcp:
            toolbox.set_added(await as_parent.mcp.for_next_step())

    work = partial(run_user_command, state, context) if record.kind == "command" else None
    return Turn(state, supervisor, toolbox, hooks, complete_toolbox, work)
