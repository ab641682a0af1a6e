"""The child process that runs one recipe's builder. What it prints is the reason that it failed."""

import logging
import pkgutil
import sys
import warnings
from pathlib import Path

from shared.models.recipes import base_folder
from shared.settings import Settings


def main(builder: str, base: str, weights: str, output: str) -> int:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        folder = base_folder(base, Settings.load()) if base else Path()
    except Exception as error:  # The hub's client raises its own errors and its HTTP library's.
        print(
            f"{base} could not be downloaded from Hugging Face ({type(error).__name__}). "
            f"Check the network, or copy it to {base} inside the folder that NEXTQ_MODEL_DIR names."
        )
        return 1
    try:
        pkgutil.resolve_name(builder)(folder, Path(weights) if weights else None, Path(output))
    except Exception as error:
        detail = " ".join(str(error).split())[:300]
        print(f"It could not be built from {folder}: {type(error).__name__}: {detail}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
