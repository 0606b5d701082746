.PHONY: demo test lint

CLONEFATE := target/release/clonefate

# Builds the tool, and scans the small history under fixtures/demo.
demo:
	cargo build --release --locked
	sh fixtures/demo/build.sh target/demo
	$(CLONEFATE) scan target/demo

test:
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
