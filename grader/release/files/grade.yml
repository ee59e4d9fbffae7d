# For a repository that only staff can read: it holds the reference and the hidden checks.
name: Grade a commit

on:
  workflow_dispatch:
    inputs:
      repository:
        description: The student's repository, as owner/name
        required: true
      commit:
        description: The full hash of the commit to grade
        required: true

permissions: {}

concurrency:
  group: grade-${{ inputs.repository }}-${{ inputs.commit }}

jobs:
  # The only job with the token. It runs nothing of the student's.
  fetch:
    name: Fetch
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Fetch
        env:
          REPOSITORY: ${{ inputs.repository }}
          COMMIT: ${{ inputs.commit }}
          # A repository secret, since a private repository has environments only on a paid plan.
          TOKEN: ${{ secrets.STUDENT_REPOSITORIES_TOKEN }} # zizmor: ignore[secrets-outside-env]
        run: |
          [[ "$REPOSITORY" =~ ^[A-Za-z0-9-]+/[A-Za-z0-9_.-]+$ ]] || { echo "Give the repository as owner/name."; exit 2; }
          [[ "$COMMIT" =~ ^[0-9a-f]{40}$ ]] || { echo "Give the commit's full hash."; exit 2; }
          git init --quiet --bare fetched
          credentials="$(printf 'x-access-token:%s' "$TOKEN" | base64 --wrap=0)"
          git -C fetched -c "http.extraHeader=Authorization: Basic $credentials" \
            fetch --quiet --depth=1 "$GITHUB_SERVER_URL/$REPOSITORY" "$COMMIT"
          echo '* -export-ignore -export-subst' > fetched/info/attributes
          git -C fetched archive --output=../submission.zip "$COMMIT" 2>/dev/null
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: submission
          path: submission.zip

  grade:
    name: Grade
    needs: fetch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # To check out the grader.
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: submission
      - name: Install
        run: python -m pip install --quiet --requirement requirements.txt
      - name: Grade
        run: python -m grader grade submission.zip --out results --format github --published
      - if: always()
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: results
          path: results
