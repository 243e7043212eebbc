"""A contract for `make lint`. import-linter's own compares folders, and not single modules."""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, output


class NoCircles(Contract):
    def check(self, graph, verbose):
        # The package's root names everything that is public, and loads it only when asked.
        modules = graph.modules - set(self.session_options["root_packages"])
        imports = {module: graph.find_modules_directly_imported_by(module) for module in modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"circle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(reversed(check.metadata["circle"])))
