import graphlib

import grimp


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("unabridged", cache_dir=None)
    ours = [each for each in graph.modules if not each.startswith(("unabridged.tests", "unabridged.bench"))]

    assert (
        len(
            [
                *graphlib.TopologicalSorter(
                    {each: graph.find_modules_directly_imported_by(each) for each in ours}
                ).static_order()
            ]
        )
        > 400
    )
