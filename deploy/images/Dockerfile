# Three images: the targets `sandbox`, `train` and `service`. `deploy/images/build` makes them. See docs/install.md.

# Any Debian image with Python 3.11 or newer, its venv module, and libstdc++.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
RUN python3 -m venv --without-pip /opt/chartside \
 && echo 'chartside:x:10001:10001::/home/chartside:/usr/sbin/nologin' >> /etc/passwd \
 && echo 'chartside:x:10001:' >> /etc/group \
 && install -d -o 10001 -g 0 -m 0770 /home/chartside \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} +
COPY --chmod=644 deploy/images/sbom.py /opt/sbom.py
ENV PATH=/opt/chartside/bin:/usr/local/bin:/usr/bin:/bin HOME=/home/chartside PYTHONUNBUFFERED=1
LABEL org.opencontainers.image.licenses=Apache-2.0

# ---- Build stages. Their tools end up in no image.

FROM base AS tools
COPY --chmod=755 deploy/images/mirrored /usr/local/bin/
COPY requirements/build.txt /requirements/
RUN --mount=type=secret,id=mirrors --mount=type=secret,id=ca \
    python3 -m venv /opt/tools && mirrored pip install --require-hashes --no-deps -r /requirements/build.txt

FROM tools AS service-dependencies
COPY requirements/runtime.txt /requirements/
RUN --mount=type=secret,id=mirrors --mount=type=secret,id=ca \
    mirrored pip --python /opt/chartside install --require-hashes --no-deps -r /requirements/runtime.txt

FROM service-dependencies AS base-model
COPY deploy/images/base-model.sha256 /base-model/SHA256SUMS
WORKDIR /base-model
RUN --mount=type=secret,id=mirrors --mount=type=secret,id=ca \
    mirrored hf download HuggingFaceTB/SmolLM2-135M-Instruct $(cut -c67- SHA256SUMS) \
      --revision 12fd25f77366fa6b3b4b768ec3050bf629380bac --local-dir . \
 && sha256sum --check SHA256SUMS && rm -rf .cache && chmod 644 ./*

FROM tools AS train-dependencies
COPY requirements/torch.txt requirements/train.txt /requirements/
# Bytecode would save a training run only seconds.
RUN --mount=type=secret,id=mirrors --mount=type=secret,id=ca \
    mirrored pip --python /opt/chartside install --require-hashes --no-deps --no-compile \
      -r /requirements/torch.txt -r /requirements/train.txt

FROM tools AS package
COPY . /source
RUN cd /source && mirrored hatchling build --target wheel \
 && mirrored pip --python /opt/chartside install --no-index --no-deps dist/*.whl \
 && cp -R adapters /opt/chartside/ && chmod -R a+rX /opt/chartside/adapters \
 && mkdir /sandbox && cd / && cp -a --parents opt/chartside/lib/*/site-packages/chartside_sandbox /sandbox

# ---- The images. An import fails the build if a lock is out of date, or the base lacks a library.

FROM base AS sandbox
COPY --from=package /sandbox /
ARG VERSION
RUN python /opt/sbom.py chartside-sandbox "$VERSION" > /opt/sbom.cdx.json
USER 10001:10001
EXPOSE 8070
ENTRYPOINT ["python", "-m", "chartside_sandbox"]

FROM base AS train
COPY --from=train-dependencies /opt/chartside /opt/chartside
COPY --from=package /opt/chartside /opt/chartside
# On a GPU, torch would hand some matrix products to Triton, which needs a C compiler.
ENV TORCH_DISABLE_NATIVE_JIT=1
ARG VERSION
RUN python -B -c "import peft, trl" && python /opt/sbom.py chartside-train "$VERSION" > /opt/sbom.cdx.json
USER 10001:10001
WORKDIR /home/chartside
ENTRYPOINT ["chartside"]
CMD ["train", "--help"]

FROM base AS service
COPY --from=base-model /base-model /opt/chartside/base-model
COPY --from=service-dependencies /opt/chartside /opt/chartside
COPY --from=package /opt/chartside /opt/chartside
ENV CHARTSIDE_BASE_MODEL=/opt/chartside/base-model CHARTSIDE_HOST=0.0.0.0
ARG VERSION
RUN python -c "import ctranslate2, chartside_service.api.app" \
 && python /opt/sbom.py chartside "$VERSION" > /opt/sbom.cdx.json
USER 10001:10001
WORKDIR /home/chartside
EXPOSE 8000
ENTRYPOINT ["chartside"]
CMD ["serve"]
