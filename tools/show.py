"""Print a chapter's outputs as text, from its last run: `python -m tools.show 05_results`."""

import sys
from pathlib import Path

from tools import notebooks


def main(stem: str) -> None:
    source = notebooks.ROOT / "notebooks" / f"{stem}.py"
    notebook = notebooks.last_run(source, notebooks.ROOT / "_build")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data, about = output.get("data", {}), output.get("metadata", {}).get("locative", {})
            texts = (data.get(kind) for kind in ("text/csv", "text/markdown", "text/plain"))
            if about and not about.get("caption_only"):
                print(f"[{about['name']}] {about.get('title', '')}")
            print(next(filter(None, texts), output.get("text", "")).rstrip(), end="\n\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).stem)
