# From the repository's root: docker build -f docker/Dockerfile -t streamnb .
ARG PYTHON_VERSION=3.11

# The full image has the compiler that the slim one leaves out.
FROM python:${PYTHON_VERSION}-bookworm AS build
# Two thirds of the size, for Parquet files and HTML reports. --build-arg WITHOUT= keeps them.
ARG WITHOUT="pyarrow matplotlib contourpy fonttools kiwisolver pillow scipy"
WORKDIR /source
COPY . .
# If compiling fails, streamnb still installs and runs interpreted, hence the check.
RUN python -m venv --without-pip /opt/streamnb \
    && python -m pip --python /opt/streamnb/bin/python install --no-cache-dir ".[aws,confluent]" \
    && for name in $WITHOUT; do \
        python -m pip --python /opt/streamnb/bin/python uninstall --yes "$name" || exit; done \
    && find /opt/streamnb -type d -name tests -prune -exec rm -r {} + \
    && /opt/streamnb/bin/python -I -c "import streamnb; assert streamnb.COMPILED" \
    && chmod a+r docker/healthcheck.py

FROM python:${PYTHON_VERSION}-slim-bookworm
COPY --from=build /opt/streamnb /opt/streamnb
COPY --from=build /source/docker/healthcheck.py /opt/healthcheck.py
# Any user may write here. The files in it are for their owner alone.
RUN install -d -m 1777 /state
VOLUME /state
ENV PATH=/opt/streamnb/bin:$PATH \
    STREAMNB_METRICS_ADDRESS=0.0.0.0:9464 \
    STREAMNB_STATE_DIR=/state \
    MPLCONFIGDIR=/tmp
USER 10001:10001
EXPOSE 9464
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["python", "/opt/healthcheck.py"]
ENTRYPOINT ["streamnb"]
CMD ["--help"]
