"""The shape of the package's imports."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_even_in_a_function_or_for_types():
    graph = grimp.build_graph("diagwidgets", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "diagwidgets.report.page" in imports["diagwidgets.experiment.experiment"]  # in a method
    assert "diagwidgets.charts.still" in imports["diagwidgets"]  # under TYPE_CHECKING
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert len(order) == len(imports)
