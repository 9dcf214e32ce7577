from drivebench.analyses import ANALYSES, BLIND, Analysis  # noqa: F401
