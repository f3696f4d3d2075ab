"""`downstage evaluate`."""

import json
from pathlib import Path
from typing import Any

from app.cli.offline import backend_for, networks_for, scan_for
from app.cli.progress import with_progress
from app.errors import UserError
from app.evaluation.score import HEADINGS, Measures, mean
from app.evaluation.sheet import Cell, contact_sheet
from app.evaluation.trial import Labelled, Runner, Trial
from app.outputs.files import drafts_in, publish
from app.settings import Settings
from app.stderr import say
from app.storage.windows import check_name

Results = dict[str, dict[str, Trial]]  # by method, then by recording


def evaluate(
    folders: list[Path], methods: dict[str, Settings], scan: bool, as_json: bool, sheet: Path | None
) -> None:
    if sheet and (sheet.suffix.lower() not in (".png", ".jpg") or not sheet.parent.is_dir()):
        raise UserError(f"--sheet can't be {sheet}: name a .png or .jpg in a folder that exists.")
    if sheet:
        check_name(sheet)
    results = run_trials(folders, methods, scan)
    if as_json:
        print(json.dumps({method: _report(trials) for method, trials in results.items()}))
    else:
        _print_table(results)
    if sheet:
        rows = [[_cell(method, *item) for item in row.items()] for method, row in results.items()]
        with drafts_in(sheet.parent, sheet) as drafts:
            contact_sheet(rows).save(drafts / sheet.name)
            publish(drafts / sheet.name, sheet)


def run_trials(folders: list[Path], methods: dict[str, Settings], scan: bool) -> Results:
    recordings = [Labelled(folder) for folder in dict.fromkeys(folders)]
    if scan and (bare := [folder for folder in folders if not (folder / "room").is_dir()]):
        raise UserError(f"--scan needs a recording of the empty room in {bare[0] / 'room'}.")
    alike = len({recording.name for recording in recordings}) < len(recordings)
    shared = next(iter(methods.values()))
    backend = backend_for(shared)
    networks = networks_for(shared)
    results: Results = {method: {} for method in methods}
    for recording in recordings:
        name = str(recording.folder) if alike else recording.name
        room = shared.changed(room=recording.folder / "room" if scan else None)
        stills = scan_for(room, recording.size)
        runners = [Runner(own, backend, networks, stills) for own in methods.values()]
        for labelled in with_progress(recording.with_truth(), "Scoring", recording.count):
            for runner in runners:
                runner.take(*labelled)
        for method, runner in zip(methods, runners, strict=True):
            results[method][name] = runner.trial
    return results


def _report(trials: dict[str, Trial]) -> dict[str, Any]:
    """A mean over only some of the recordings could not be compared, so there is none."""
    scored = {name: trial.score.measures() for name, trial in trials.items() if not trial.lacking}
    return {
        "recordings": scored,
        "lacking": {name: trial.lacking for name, trial in trials.items() if trial.lacking},
        "mean": mean(list(scored.values())) if len(scored) == len(trials) else None,
    }


def _print_table(results: Results) -> None:
    lines = [["Method", "Recording", *HEADINGS.values()]]
    notes: dict[tuple[str, str], list[str]] = {}
    for method, trials in results.items():
        report = _report(trials)
        lines += [[method, name, *_written(row)] for name, row in report["recordings"].items()]
        if report["mean"] and len(trials) > 1:
            lines.append([method, "(mean)", *_written(report["mean"])])
        for name, need in report["lacking"].items():
            notes.setdefault((method, need), []).append(name)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        sides = "<<" + ">" * len(HEADINGS)
        print("  ".join(map("{:{}{}}".format, line, sides, widths, strict=True)))
    for (method, need), names in notes.items():
        say(f"{method} did not run on {', '.join(names)}. {need}")


def _written(measures: Measures) -> list[str]:
    digits = {"pwc": 2, "error": 1}
    return ["-" if n is None else f"{n:.{digits.get(name, 4)}f}" for name, n in measures.items()]


def _cell(method: str, name: str, trial: Trial) -> Cell:
    if trial.lacking:
        return f"{method}: {name}\ndid not run", None
    error = trial.score.measures()["error"]
    return f"{method}: {name}\nmean error {error:.1f}; frame {trial.worst_number}", trial.worst
