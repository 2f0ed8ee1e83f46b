"""Seconds from work: the survey's weights, times what each class has really cost with these engines."""

from statistics import median

from ..model import Frozen
from ..page.ranges import PageSet
from ..page.records import PageClass
from ..page.survey import Survey

ESTIMATE_MODEL = 2

_REMEMBERED_JOBS = 15
_UNSURVEYED_PAGE_SECONDS = 1.0
# One page says little about a machine, since pages differ. This many count as much as the survey's own weights.
_PRIOR_PAGES = 2


class Measured(Frozen):
    """The pages of one class that a job converted, and the children's seconds that they took."""

    pages: int = 0
    seconds: float = 0.0


class Lesson(Frozen):
    """What one job showed of one class."""

    ratio: float
    """Measured seconds over surveyed ones."""
    pages: int


class Costs(Frozen):
    """The latest lessons of each class."""

    format: int = 1
    lessons: dict[PageClass, tuple[Lesson, ...]] = {}
    jobs: int = 0
    model: int = 1
    """Of the survey's weights, which the lessons correct."""

    @property
    def version(self) -> str:
        return f"{self.model}.{self.jobs}"

    def current(self) -> "Costs":
        return self if self.model == ESTIMATE_MODEL else Costs(model=ESTIMATE_MODEL)

    def factor(self, page_class: PageClass) -> float:
        lessons = self.lessons.get(page_class, ())
        pages = sum(lesson.pages for lesson in lessons)
        return median(lesson.ratio for lesson in lessons) ** (pages / (pages + _PRIOR_PAGES)) if lessons else 1.0

    def page_seconds(self, survey: Survey, page_class: PageClass) -> float:
        return _page_work(survey, page_class) * self.factor(page_class)

    def learning(self, lessons: dict[PageClass, Lesson]) -> "Costs":
        latest = {name: (*self.lessons.get(name, ()), lesson)[-_REMEMBERED_JOBS:] for name, lesson in lessons.items()}
        return self.but(lessons=self.lessons | latest, jobs=self.jobs + 1)


def _page_work(survey: Survey, page_class: PageClass) -> float:
    return (survey.opening_seconds + survey.work[page_class]) / max(len(survey.classes[page_class]), 1)


def lessons_of(survey: Survey, measured: dict[PageClass, Measured]) -> dict[PageClass, Lesson]:
    return {
        name: Lesson(ratio=cost.seconds / (cost.pages * _page_work(survey, name)), pages=cost.pages)
        for name, cost in measured.items()
        if cost.pages and cost.seconds
    }


def blind_survey(pages: PageSet) -> Survey:
    """For pages whose inspection crashed or hung: conversion finds the page at fault, and finishes the others."""
    return Survey(classes={PageClass.MIXED: pages}, work={PageClass.MIXED: _UNSURVEYED_PAGE_SECONDS * len(pages)})
