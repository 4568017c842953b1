"""Theory against simulation on a tree and on the plane, side by side, as a PDF for a paper."""

from matplotlib.figure import Figure

from cascadelab.figures import plot_cost, save
from cascadelab.numerics import analyze

figure = Figure(figsize=(14, 5), layout="constrained")
for axes, topology in zip(figure.subplots(1, 2), ["tree:3", "lattice:2"], strict=True):
    plot_cost(analyze(topology, "gaussian:0,1", n=1000, trials=500), axes)
print(save(axes, "two_topologies.pdf"))
