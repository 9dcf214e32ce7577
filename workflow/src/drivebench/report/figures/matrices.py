from drivebench.page.matrices import confusion_matrix, shaded  # noqa: F401
