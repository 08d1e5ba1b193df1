from paths import landing

if __name__ == "__main__":
    print(landing("orders"))
