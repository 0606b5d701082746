.PHONY: demo test lint bench model reproduce

CLONEFATE := target/release/clonefate

# Builds the tool, and scans the small history under fixtures/demo.
demo:
	sh fixtures/demo/build.sh target/demo
	cargo run --release --locked -- scan target/demo

test:
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# REPOS is a folder of repositories. Needs Python, GNU time and jscpd 5 (`npm install -g jscpd@5`).
# With DATA and WEKA (a folder of jars) it also prints the learners' times beside Weka's.
bench:
	cargo build --release --locked
	python3 scripts/bench/main.py $(or $(REPOS),$(error give a folder of repositories: make bench REPOS=FOLDER)) $(BENCH_FLAGS)
	$(if $(WEKA),python3 scripts/bench_learners.py --data $(DATA) --weka $(WEKA))

# Trains the shipped risk model on a folder of repositories, and rewrites the tables in docs/risk.md.
model:
	cargo build --release --locked
	sh scripts/retrain.sh $(CLONEFATE) $(or $(REPOS),$(error give a folder of repositories: make model REPOS=FOLDER))

# Rewrites docs/reproduction.md. DATA holds nasa, promise and smells; REPOS is a folder of repositories.
reproduce:
	cargo build --release --locked
	python3 scripts/reproduce.py $(or $(DATA),$(error give the data folder: make reproduce DATA=FOLDER REPOS=FOLDER)) $(REPOS)
