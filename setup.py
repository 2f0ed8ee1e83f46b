"""The repository's root is the package, which setuptools' own search in pyproject.toml cannot express."""

if __name__ == "__main__":
    from setuptools import find_packages, setup

    packages = ["unabridged", *(f"unabridged.{name}" for name in find_packages())]
    # Told its name, setuptools leaves this file out of the package.
    setup(script_name="setup.py", packages=packages)
