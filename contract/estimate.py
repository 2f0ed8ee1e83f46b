"""Seconds from work: the survey's weights, times what each class has really cost with these engines."""

from statistics import median

from .model import Frozen
from .ranges import PageSet
from .records import PageClass
from .survey import Survey

ESTIMATE_MODEL = 1

_REMEMBERED_JOBS = 15
_UNSURVEYED_PAGE_SECONDS = 1.0
# Below this, a job's seconds are mostly the opening of its file, and would teach a false rate.
_LEAST_TELLING_SECONDS = 0.05


class Measured(Frozen):
    """The pages of one class that a job converted, and the children's seconds that they took."""

    pages: int = 0
    seconds: float = 0.0


class Costs(Frozen):
    """For each class, the ratio of measured to surveyed seconds in the latest jobs."""

    format: int = 1
    ratios: dict[PageClass, tuple[float, ...]] = {}
    jobs: int = 0

    @property
    def version(self) -> str:
        return f"{ESTIMATE_MODEL}.{self.jobs}"

    def page_seconds(self, survey: Survey, page_class: PageClass) -> float:
        return _page_work(survey, page_class) * median(self.ratios.get(page_class) or (1.0,))

    def seconds(self, survey: Survey, pages: PageSet) -> float:
        return sum(len(pages & members) * self.page_seconds(survey, name) for name, members in survey.classes.items())

    def learning(self, ratios: dict[PageClass, float]) -> "Costs":
        latest = {name: (*self.ratios.get(name, ()), ratio)[-_REMEMBERED_JOBS:] for name, ratio in ratios.items()}
        return Costs(ratios=self.ratios | latest, jobs=self.jobs + 1)


def _page_work(survey: Survey, page_class: PageClass) -> float:
    return max(survey.work[page_class] / max(len(survey.classes[page_class]), 1), 1e-4)


def observed_ratios(survey: Survey, measured: dict[PageClass, Measured]) -> dict[PageClass, float]:
    return {
        name: cost.seconds / (cost.pages * _page_work(survey, name))
        for name, cost in measured.items()
        if cost.pages and cost.seconds >= _LEAST_TELLING_SECONDS
    }


def blind_survey(pages: PageSet) -> Survey:
    """For pages whose inspection crashed or hung: conversion finds the page at fault, and finishes the others."""
    return Survey(classes={PageClass.MIXED: pages}, work={PageClass.MIXED: _UNSURVEYED_PAGE_SECONDS * len(pages)})
