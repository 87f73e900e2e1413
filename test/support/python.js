/** A Python that has clients/python installed. */
export const PYTHON = process.env.TEST_PYTHON || "python3";
