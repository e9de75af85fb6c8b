"""What every long workflow shares: operators' signals, a saved status, and pausing for a person."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar, cast

from temporalio import workflow
from temporalio.exceptions import ActivityError, is_cancelled_exception

from activities.jobs import Alarm, Saving, post_webhook, save_status
from ratchet.control import orders
from ratchet.control.pid import Controller
from ratchet.control.rules import Rules
from ratchet.control.status import Event, EventKind, Status
from ratchet.errors import BadInputError, HeldError
from ratchet.text import clip
from workflows import visibility
from workflows.calls import caused_by, execute, reason_of
from workflows.signals import Signals

A = TypeVar("A")
R = TypeVar("R")

_LONG_HISTORY = 2000
_WEBHOOK = Rules(retries=3)


class StoppedError(Exception):
    """An operator has cancelled the job."""


class Job(Signals):
    """A pause reaches running activities through the saved status, which the ledger reads."""

    def __init__(self, status: Status, rules: Rules) -> None:
        self.status = status
        self.rules = rules
        self._saved: Status | None = None
        self._log: list[Event] = []
        self._saving = asyncio.Lock()

    @property
    def id(self) -> str:
        return self.status.id

    @workflow.query(name="status")
    def current_status(self) -> Status:
        return self.status

    def has_case(self, case: str) -> bool:
        return False

    def update(self, **changes: Any) -> None:
        """Change the status. It is saved before the next step."""
        self.status = self.status.but(**changes)

    def say(self, text: str, kind: EventKind = "progress", by: str | None = None) -> None:
        number = f"{self.status.version + 1}.{len(self._log)}"
        self._log.append(Event(id=number, at=workflow.time(), kind=kind, text=text, by=by))

    def steer(self, controller: Controller) -> None:
        for news in controller.news_since(self.status.controller):
            self.say(news, "warning")
        self.update(controller=controller)

    def put_aside(self, cases: Collection[str], why: str) -> None:
        if cases:
            self.update(set_aside=dict.fromkeys(cases, clip(why, 300)) | self.status.set_aside)
            self.say(f"Set aside {clip(', '.join(cases), 300)}: {why}", "warning")

    async def save(self) -> None:
        for event in await self._write():
            if event.kind == "escalation":
                await self._raise_alarm(event)

    async def proceed(self) -> None:
        """Wait out a pause. Raises StoppedError once the job is cancelled."""
        await self.save()
        while self.status.state == "paused":
            await workflow.wait_condition(lambda: self.status.state != "paused")
            await self.save()
        if self.status.stopping:
            raise StoppedError

    def call_operator(self, reason: str) -> None:
        """Pause until a person has mended the cause and resumed the job."""
        if self.status.may_spend:
            self.update(state="paused", reason=reason, needs_operator=True)
            self.say(f"Paused: {reason}", "escalation")

    async def await_approval(self, what: str) -> None:
        if self.rules.approval and not self.status.approved:
            await self.proceed()
            self.call_operator(f"{what} waits for `ratchet approve {self.id}`")
            self.update(awaits_approval=True)
            await self.proceed()

    async def call(self, step: Callable[[A], Awaitable[R]], argument: A, summary: str) -> R:
        """Run an activity until it succeeds, pausing for a person when retries do not help."""
        while True:
            await self.proceed()
            try:
                return await execute(step, argument, summary, self.rules)
            except ActivityError as error:
                if is_cancelled_exception(error):
                    raise
                if not caused_by(error, HeldError):
                    self.call_operator(reason_of(error))

    async def settle(self, step: Callable[[A], Awaitable[R]], argument: A, summary: str) -> R:
        """Run bookkeeping that must happen even if the job is paused or cancelled."""
        while True:
            try:
                return await execute(step, argument, summary, None)
            except (ActivityError, asyncio.CancelledError) as error:
                if not _is_temporals_cancel(error):
                    raise
                self._heed_cancel()

    async def together(self, works: Iterable[Awaitable[R]]) -> list[R]:
        """Run side by side. If one is stopped, the others still end before that is raised."""
        results = await asyncio.gather(*works, return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        return cast(list[R], results)

    async def until_stopped(self, work: Awaitable[R]) -> R | None:
        """The work's result, or None if it was cancelled, by our signal or by Temporal's."""
        try:
            return await work
        except StoppedError:
            return None
        except BaseException as error:
            if not _is_temporals_cancel(error):
                raise
            self._heed_cancel()
            return None

    async def unless_discarded(self, work: Callable[[], Awaitable[R]]) -> R | None:
        """For a hand-over, which `cancel --publish` asks for and so cannot stop."""
        result = None
        while result is None and self.status.stopping != "discard":
            self.update(stopping=None)
            result = await self.until_stopped(work())
        return result

    async def history_is_long(self) -> bool:
        """True when it is time to continue as new. No signal is then left half handled."""
        info = workflow.info()
        long = info.get_current_history_length() > _LONG_HISTORY
        if not (long or info.is_continue_as_new_suggested()):
            return False
        await self.save()
        await workflow.wait_condition(workflow.all_handlers_finished)
        return True

    async def finish(self, outcome: str, reason: str | None = None) -> None:
        self.status = self.status.ended(outcome, reason)
        await self.save()
        await workflow.wait_condition(workflow.all_handlers_finished)

    async def obey(self, name: str, arguments: Sequence[Any]) -> None:
        asked, order = name, orders.Order()
        try:
            verb, order = orders.parse(name, arguments)
            asked = orders.describe(verb, order)
            if verb == "set_aside" and order.case and not self.has_case(order.case):
                raise BadInputError(f"{order.case} is not a case of its sample")
            obeyed = orders.obey(self.status, verb, order)
            self.say(asked, "order", order.by)
            self.steer(obeyed.controller)
            self.status = obeyed
        except BadInputError as error:
            self.say(f"{asked} was refused: {error}", "refusal", order.by)
        await self.save()

    async def _write(self) -> list[Event]:
        """Store what has changed, and return the new lines of the log."""
        async with self._saving:
            self._heed_cancel()
            if self.status == self._saved and not self._log:
                return []
            self.update(version=self.status.version + 1)
            saved, log, self._log = self.status, self._log, []
            saving = Saving(status=saved, log=tuple(log))
            spent = await self.settle(save_status, saving, f"{saved.state}: {saved.phase}")
            self._saved = saved.but(spent=spent)
            self.update(spent=spent)
            visibility.show(self.status, self.rules)
            return log

    async def _raise_alarm(self, event: Event) -> None:
        try:
            await execute(post_webhook, Alarm(job=self.id, event=event), event.text, _WEBHOOK)
        except ActivityError as error:
            if not _is_temporals_cancel(error):
                self.say(f"The webhook was not told: {reason_of(error)}.", "warning")
            await self._write()

    def _heed_cancel(self) -> None:
        """Temporal's own cancel counts as our signal, even if what it interrupted ended well."""
        why = workflow.cancellation_reason()
        if why is None or self.status.state == "finished" or self.status.stopping == "discard":
            return
        order = orders.Order(note=clip(why, 300) or None)
        self.status = orders.obey(self.status.but(stopping=None), "cancel", order)
        self.say(orders.describe("cancel", order), "order", by="Temporal")


def _is_temporals_cancel(error: BaseException) -> bool:
    return is_cancelled_exception(error) and workflow.cancellation_reason() is not None
