"""The command for quickest detection with social learning."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import figures, numerics
from ..numerics.files.output import Output
from ..theory.errors import InputError
from .options import Force, Json, Latex, Seed, Text, Workers, given, option, printer


def social(
    file: Annotated[
        Path,
        Argument(
            metavar="MODEL.toml", help="A file with the keys P, B (or modes), c, f, d and rho."
        ),
    ],
    belief: Annotated[
        Text,
        option(
            "0,1",
            "The starting belief, as one probability for each state.",
            default="certainty of the last state",
        ),
    ] = None,
    tolerance: Annotated[
        Text, option("E", "Stop once the bounds on the cost are this close.", default="1e-9")
    ] = None,
    budget: Annotated[
        Text,
        option("N", "The most updates of belief cells that the solver may make.", default="2e7"),
    ] = None,
    simplex: Annotated[
        bool, Option("--simplex", help="Solve for every belief of a model with three states.")
    ] = False,
    linear: Annotated[bool, Option("--linear", help="Fit a linear threshold policy.")] = False,
    trials: Annotated[
        Text, option("M", "Also simulate the optimal policy, with this many trials.")
    ] = None,
    seed: Seed = "0",
    workers: Workers = None,
    out: Annotated[Path | None, option("DIR", "Write the figures here.")] = None,
    force: Force = False,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Find guaranteed thresholds and costs under social learning."""
    from ..numerics.core.runner import Plan

    show = printer(as_json, latex)
    Plan.read(trials, seed, workers=workers)  # Check these before the slow solving.
    model = numerics.read_social_model(file)
    if simplex and model.states != 3:
        raise InputError(f"--simplex needs a model with 3 states, not {model.states}")
    plots, output = ["policy"], None
    if model.B:  # With sensing modes there is no classical cost to compare.
        plots.append("cost")
    if simplex:
        plots.append("simplex")
    if out is not None:
        files = [out / f"{file.stem}_{name}.png" for name in plots]
        output = Output("social", *files, force=force, inputs=[file])
    solution = numerics.social(model, belief, **given(tolerance=tolerance, budget=budget))
    extras: dict[str, Any] = {}
    runs = given(trials=trials, seed=seed, workers=workers)
    if simplex:
        extras["simplex"] = numerics.solve_simplex(model, **given(budget=budget))
    if trials is not None:
        extras["simulation"] = numerics.simulate_social(model, solution.rule, **runs)
    if linear:
        extras["linear"] = numerics.fit_linear_policy(model, belief, **runs)
    show(solution.beside(**extras))
    if output is not None:
        from ..figures.drawing.saving import write_images

        drawn = [figures.plot_social_policy(solution)]
        if "cost" in plots:
            drawn.append(figures.plot_social_cost(solution))
        if simplex:
            drawn.append(figures.plot_social_simplex(extras["simplex"]))
        write_images(output, drawn)
        for path in output.paths:
            print(f"Figure written to {path}", file=sys.stderr)
