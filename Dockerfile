# Two targets: `cpu` (the default) and `gpu`. docs/docker.md has the commands.

FROM python:3.14-slim-trixie AS tools
RUN pip install --no-cache-dir uv==0.14.1
# Bytecode is compiled now, because the container's files may be read-only when it runs.
ENV UV_PROJECT_ENVIRONMENT=/opt/salcam UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY salcam salcam

FROM tools AS cpu-build
RUN uv sync --locked --no-default-groups --no-editable

FROM tools AS gpu-build
RUN uv sync --locked --no-default-groups --no-editable --extra gpu

FROM python:3.14-slim-trixie AS base
RUN useradd --uid 1000 --groups video --no-create-home salcam \
    && install -d -o salcam /data \
    && install -d -m 1777 /cache
ENV PATH=/opt/salcam/bin:$PATH NUMBA_CACHE_DIR=/cache
USER 1000
WORKDIR /data
EXPOSE 8765
ENTRYPOINT ["salcam"]
CMD ["live", "--host", "0.0.0.0", "--no-browser"]

FROM base AS gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=gpu-build /opt/salcam /opt/salcam

FROM base AS cpu
COPY --from=cpu-build /opt/salcam /opt/salcam
