"""Draw the three figures of quickest detection with social learning, as PDF files."""

from pathlib import Path

from cascadelab import figures
from cascadelab.numerics import social, solve_simplex

HERE = Path(__file__).parent

solution = social(HERE / "triple_threshold.toml")
print(solution)
figures.save(figures.plot_social_policy(solution), "social_policy.pdf")
figures.save(figures.plot_social_cost(solution), "social_cost.pdf")

simplex = solve_simplex(HERE / "three_states.toml", wedges=16, budget="1e6")
print(simplex)
figures.save(figures.plot_social_simplex(simplex), "social_simplex.pdf")
