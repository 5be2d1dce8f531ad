FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/nightbrief \
    && /opt/nightbrief/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
        "/source[documents,oidc,redis]"

FROM python:3.11-slim
# A new volume takes its owner from the folder that it covers. compose.yaml mounts the last two.
RUN useradd --uid 10001 --home-dir /data --no-create-home nightbrief \
    && install --directory --owner nightbrief --mode 700 /data /context /models
COPY --from=build /opt/nightbrief /opt/nightbrief
ENV PATH=/opt/nightbrief/bin:$PATH NIGHTBRIEF_DATA_DIR=/data PYTHONUNBUFFERED=1
USER nightbrief
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["nightbrief"]
CMD ["serve", "--host", "0.0.0.0"]
