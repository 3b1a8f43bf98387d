# Wheels only, so that none of a package's code runs outside the sandbox.
python -m venv pip
pip/bin/pip install --disable-pip-version-check --no-cache-dir --only-binary :all: --target packages -r packages.txt
rm -r pip
