"""The `nextq` command with guards taken out, to show that the checker notices. No shipped setting can do this."""

import os
from unittest.mock import patch

from services.cli.main import main

if __name__ == "__main__":
    without = os.environ["WITHOUT"].split(",")
    if "request ids" in without:
        patch("shared.store.requests.Request.of", return_value=None).start()
    if "turn numbers" in without:
        patch("services.orchestrator.quiz._open_turn", lambda standing, turn: standing.current).start()
    main()
