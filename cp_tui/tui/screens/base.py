"""What every screen has: a heading, a message, a footer, and keys that are looked up in its bindings."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from rich.console import RenderableType
from textual import actions, events
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.dom import DOMNode
from textual.screen import Screen

from cp_tui.tui.bindings import Keyed, name_of
from cp_tui.tui.terminal.pointer import ACTION
from cp_tui.tui.widgets.footer import KeyFooter, MessageLine
from cp_tui.tui.widgets.heading import Heading, Headline

if TYPE_CHECKING:
    from cp_tui.tui.app import CpTuiApp
    from cp_tui.tui.desk import Desk
    from cp_tui.tui.widgets.field import Field

_SMALLEST_WIDTH, _SMALLEST_HEIGHT = 60, 20
_USUAL_HEIGHT, _WIDE, _TALL = 22, 116, 36
_ENLARGE = f"Enlarge the terminal\nto at least {_SMALLEST_WIDTH} by {_SMALLEST_HEIGHT}.\nOnly q works till then."
# The letters of these actions are commands only where they work. Anywhere else they are a sign of stray text.
_OCCASIONAL = ("choose", "mark", "passage")


def _works(node: DOMNode, action: str) -> bool:
    _, name, parameters = actions.parse(action)
    return bool(node.check_action(name, parameters))


class BaseScreen(Keyed, Screen[None], inherit_bindings=False):
    records = False  # whether its keys store answers, which stray text must not do
    tab: str | None = None  # the one that it belongs to, if the other tabs can be reached from it
    text_advice = "To type an answer, pause and press t."
    while_waiting = "Only q works meanwhile."

    def __init__(self) -> None:
        super().__init__()
        self.message, self.failed = "", False
        self._heading, self._message_line = Heading(), MessageLine()
        self._footer_keys: list[Binding] = []

    @property
    def host(self) -> "CpTuiApp":
        return cast("CpTuiApp", self.app)

    def compose(self) -> ComposeResult:
        self.fit_the_terminal()
        yield self._heading
        yield from self.compose_body()
        yield self._message_line
        yield KeyFooter()

    def compose_body(self) -> ComposeResult:
        yield from ()

    # Size

    @property
    def is_too_small(self) -> bool:
        width, height = self.app.size
        return width < _SMALLEST_WIDTH or height < _SMALLEST_HEIGHT

    @property
    def is_tall(self) -> bool:
        return self.app.size.height >= _TALL

    def fit_the_terminal(self) -> None:
        width, height = self.app.size
        sizes = {"-wide": width >= _WIDE, "-tall": self.is_tall, "-short": height < _USUAL_HEIGHT}
        self.update_classes(sizes | {"-too-small": self.is_too_small})

    def on_resize(self) -> None:
        self.fit_the_terminal()
        if self._footer_keys:
            self.refresh_bindings()
        self.call_after_refresh(self.app.call_later, self._fill_the_room)

    async def _fill_the_room(self) -> None:
        if self.is_attached:
            await self.add_the_rest()
            self.redraw()

    async def add_the_rest(self) -> None:
        """Mount what can wait until the screen has first been drawn, or has been resized."""

    def render(self) -> RenderableType:
        return _ENLARGE if self.is_too_small else super().render()

    # Its life

    def on_mount(self) -> None:
        self.opened()
        self.redraw()

    def make_a_desk(self) -> "Desk | None":
        """Asked of the app's first screen. Without a desk there are no tabs."""
        return None

    def opened(self) -> None:
        """Called once, when its widgets are there."""

    async def shown(self) -> None:
        """Called whenever it comes to the front."""

    async def between_keys(self) -> bool:
        """Called a few times a second while it is in front. True if it has changed."""
        return False

    def put_aside(self) -> None:
        """Called when another tab is about to cover it."""

    def closed(self) -> None:
        """Called once, when it or the app closes."""

    def headline(self) -> Headline:
        return Headline()

    def tell(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed

    def redraw(self) -> None:
        """Bring the widgets up to date. The app calls this after every key."""
        self._heading.update(self.headline()._replace(tabs=self.host.tabs_of(self), tab=self.tab))
        self._message_line.update(self.message, self.failed)
        self.set_focus(self.field, scroll_visible=False)  # It only shows the cursor. No key goes by focus.
        in_the_footer = [each.binding for each in self.active_bindings.values() if each.binding.show]
        if in_the_footer != self._footer_keys:
            self._footer_keys = in_the_footer
            self.refresh_bindings()

    # Keys

    @property
    def field(self) -> "Field | None":
        """The one that is being typed in."""
        return None

    @property
    def typing(self) -> bool:
        return self.field is not None

    async def type_key(self, key: str) -> None:
        """While typing, this gets every key that has no binding."""
        if self.field:
            await self.field.press(key)

    def keyed_nodes(self) -> list[DOMNode]:
        """Those whose bindings apply. For each key, the first that works is run."""
        return [self, self.app]

    def _bindings_in_order(self) -> Iterator[tuple[DOMNode, Binding]]:
        return ((node, binding) for node in self.keyed_nodes() for _, binding in node._bindings)

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        found: dict[str, ActiveBinding] = {}
        for node, binding in self._bindings_in_order():
            if binding.key not in found and _works(node, binding.action):
                found[binding.key] = ActiveBinding(node, cast(Keyed, node).reworded(binding), True)
        return found

    def _action_for(self, key: str) -> str | None:
        bound = ((node, each.action) for node, each in self._bindings_in_order() if name_of(each.key) == key)
        return next((action for node, action in bound if _works(node, action)), None)

    def _node_for(self, action: str) -> DOMNode | None:
        method = f"action_{actions.parse(action)[1]}"
        return next((node for node in self.keyed_nodes() if hasattr(node, method) and _works(node, action)), None)

    def knows(self, key: str) -> bool:
        """Whether a letter is one of this screen's commands, even if it does nothing just now."""
        bound = ((node, each.action) for node, each in self._bindings_in_order() if each.key == key.lower())
        return any(actions.parse(action)[1] not in _OCCASIONAL or _works(node, action) for node, action in bound)

    def key_advances(self, key: str) -> bool:
        action = self._action_for(key)
        if not action:
            return False
        node = self._node_for(action)
        return node is not None and cast(Keyed, node).advances(actions.parse(action)[1])

    @property
    def subject_on_show(self) -> str | None:
        """The item that a click would answer."""
        return None

    def what_a_click_does(self, meta: dict) -> str | None:
        """`meta` is that of the text under the pointer."""
        return meta.get(ACTION)

    async def press(self, key: str) -> None:
        action = self._action_for(key)
        if action:
            await self.perform(action)
        elif self.typing:
            await self.type_key(key)

    async def perform(self, action: str) -> None:
        """Run an action for a key, a click or the palette."""
        node = self._node_for(action)
        if node is not None:
            await self.app.run_action(action, node)

    def end_any_selection(self, release: events.MouseEvent) -> None:
        """Textual began to select text when the button went down, and must hear that it came up."""
        self._forward_event(release)

    async def action_close(self) -> None:
        await self.host.close_screen()

    def action_leave(self) -> None:
        self.host.leave()
