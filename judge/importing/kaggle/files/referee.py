"""The referee. Its parts are in libraries/kaggle_host, beside Kaggle's package."""

from kaggle_host.referee import run_referee

if __name__ == "__main__":
    run_referee()
