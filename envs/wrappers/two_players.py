"""Wrappers for the PettingZoo forms. They need the multiagent extra."""

from ..errors import require_extra
from .observations import Info

require_extra("multiagent", "pettingzoo")

from pettingzoo.utils import BaseWrapper  # noqa: E402

__all__ = ["EvenInfo"]


class EvenInfo(BaseWrapper):  # type: ignore[misc]
    """Every info is just `is_success`, as TorchRL needs. The masks stay in the observations."""

    @property
    def infos(self) -> dict[str, Info]:
        """By player."""
        infos = self.env.infos.items()
        return {player: {"is_success": bool(info.get("is_success"))} for player, info in infos}
