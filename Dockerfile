FROM python:3.12-slim

# postgres for a server, nothing for a CPU worker, cuda12 or cuda13 for a GPU worker.
# The CUDA extras bring CUDA's libraries as wheels; the driver comes from the host.
ARG EXTRAS=postgres

RUN useradd --uid 10001 --create-home warpboard \
    && install -d -o warpboard -g warpboard /data /secrets/database /secrets/worker

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt ".${EXTRAS:+[$EXTRAS]}"

USER 10001
WORKDIR /data
ENV WARPBOARD_HOME=/data PYTHONUNBUFFERED=1
CMD ["warpboard", "serve", "--host", "0.0.0.0"]
