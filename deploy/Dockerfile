# One image for every service, with the models inside. Build it from the repository's root:
#   docker build --file deploy/Dockerfile --tag nextq:local .
FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# Dependencies first, so that a change of code keeps this layer. PyPI's torch would bring gigabytes of CUDA.
RUN --mount=source=pyproject.toml,target=/tmp/pyproject.toml \
    python -c "import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)['project']['dependencies'], sep='\n')" \
        < /tmp/pyproject.toml > /tmp/requirements.txt \
    && pip install --index-url https://download.pytorch.org/whl/cpu "$(grep ^torch== /tmp/requirements.txt)" \
    && pip install --requirement /tmp/requirements.txt \
    && rm /tmp/requirements.txt

RUN --mount=target=/src pip install --no-deps /src

# The base models stay in the builder's cache, out of the image. A rebuild makes only the models that changed.
RUN --mount=type=cache,id=nextq-models,target=/cache,sharing=locked \
    HF_HOME=/cache/huggingface NEXTQ_CACHE_DIR=/cache/nextq nextq prepare --into /opt/nextq \
    && chmod -R a+rX /opt/nextq

COPY deploy/health.py /usr/local/bin/nextq-health
RUN chmod 755 /usr/local/bin/nextq-health \
    && groupadd --gid 10001 nextq \
    && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /tmp nextq \
    && install --directory --owner 10001 --group 10001 --mode 700 /data

ENV NEXTQ_HOST=0.0.0.0 NEXTQ_SERVICE_HOST={service} NEXTQ_CACHE_DIR=/opt/nextq NEXTQ_DATA_DIR=/data \
    HF_HUB_OFFLINE=1
USER 10001:10001
ENTRYPOINT ["nextq"]
CMD ["--help"]
