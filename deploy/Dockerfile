# From the repository's root:  docker build -f deploy/Dockerfile -t unabridged .
FROM python:3.11-slim-bookworm AS base
# tini reaps the Tesseracts of killed converters. Debian keeps only a package's latest version, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/unabridged unabridged
ENV PATH=/opt/unabridged/venv/bin:/opt/unabridged/bin:$PATH

FROM base AS package
WORKDIR /src
COPY requirements.txt .
RUN python3 -m venv /opt/unabridged/venv \
    && /opt/unabridged/venv/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/unabridged/venv/bin/pip install --no-cache-dir --no-deps .

# MinIO no longer publishes images, so compose.yaml runs conda-forge's build, as the tests do.
FROM package AS minio-program
RUN python3 deploy/install.py /opt/minio minio

FROM base AS minio
COPY --from=minio-program /opt/minio /opt/minio
ENV PATH=/opt/minio/bin:$PATH
USER 10001

FROM package AS engines
# A folder in the checkout that holds the OCR models. By default they come from their publisher.
ARG MODELS=""
RUN UNABRIDGED_MODELS="$MODELS" python3 deploy/install.py /opt/unabridged tesseract temporal models

FROM base
COPY --from=engines /opt/unabridged /opt/unabridged
ENV UNABRIDGED_NO_INSTALL=1 \
    UNABRIDGED_MODELS=/opt/unabridged/models \
    UNABRIDGED_HOME=/var/lib/unabridged/home \
    UNABRIDGED_CACHE=/var/lib/unabridged/cache
USER 10001
WORKDIR /var/lib/unabridged
ENTRYPOINT ["tini", "--", "unabridged"]
CMD ["--help"]
