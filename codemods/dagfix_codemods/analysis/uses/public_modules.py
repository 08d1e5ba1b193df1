"""The modules that other repositories may import, as `public-modules` lists them."""

from __future__ import annotations

from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module


def is_public(module: Module) -> bool:
    dotted = f".{module.project.name}.{stem(module.path).replace('/', '.')}."
    return any(f".{public}." in dotted for public in module.settings.public_modules)
