from botjudge.cli import main

main()
