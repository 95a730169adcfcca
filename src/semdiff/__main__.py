from semdiff.cli import main

main()
