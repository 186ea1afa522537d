from plainbayes.cli import main

main()
