from pictomark.cli.app import main

main()
